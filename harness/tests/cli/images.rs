//! Whatever happens to an image on its way, it runs as it was built or gives one line.

use std::fs;

use monobox_pipeline::read_image;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Folder, SUMS};

#[test]
fn a_damaged_image_gives_a_message() {
    let folder = Folder::with(&[("sums.gen", SUMS)]);
    folder.run("build sums.gen -s reified -c -o image").exits(0);
    let image = fs::read(folder.path("image")).unwrap();
    assert!(read_image(&image).is_ok());

    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let cuts = (0..image.len()).map(|length| image[..length].to_vec());
    let splices = (0..2000).map(|_| {
        // From 1 on, since anything may stand before an image.
        let start = rng.random_range(1..image.len());
        let end = (start + rng.random_range(0..4)).min(image.len());
        let noise: Vec<u8> = (0..rng.random_range(0..4)).map(|_| rng.random()).collect();
        [&image[..start], &noise, &image[end..]].concat()
    });
    for damaged in cuts.chain(splices).filter(|damaged| !damaged.ends_with(&image)) {
        let message = read_image(&damaged).map(drop).unwrap_err().to_string();
        assert!(message.contains("image") && message.lines().count() == 1, "{message}");
    }

    folder.write("image", &image[..image.len() - 1]);
    folder.run("run-image image").fails(1, "damaged");
}
