//! Rearranges lanes, by the shuffles that take one instruction where there are such.

use itertools::Itertools;

use super::emit::{Emitter, Parts};
use crate::{Value, VectorOp};

/// A vector, and a position in it.
type Lane = (Value, usize);

impl Emitter<'_, '_> {
    /// The vectors that hold these lanes, which are counted through all the sources.
    pub fn pick(&mut self, sources: &[Value], lanes: impl Iterator<Item = usize>) -> Parts {
        let count = self.ty(sources[0]).lanes() as usize;
        let lanes: Vec<Lane> = lanes.map(|lane| (sources[lane / count], lane % count)).collect();
        lanes.chunks(count).map(|lanes| self.pick_vector(lanes)).collect()
    }

    /// The first lane of each, then the second of each, and so on.
    pub fn interleave(&mut self, each: &[Parts]) -> Parts {
        let length = each[0].len() * self.ty(each[0][0]).lanes() as usize;
        self.pick(
            &each.concat(),
            (0..length).cartesian_product(0..each.len()).map(|(lane, which)| which * length + lane),
        )
    }

    fn pick_vector(&mut self, lanes: &[Lane]) -> Value {
        let sources: Vec<Value> = lanes.iter().map(|lane| lane.0).unique().collect();
        match *lanes {
            _ if sources.len() == 1 && lanes.iter().map(|lane| lane.1).eq(0..lanes.len()) => sources[0],
            [a, b, c, d]
                if sources.len() == 2
                    && a.1 % 2 == 0
                    && [b.1, c.1, d.1] == [a.1, a.1 + 1, a.1 + 1]
                    && (a.0, b.0) == (c.0, d.0) =>
            {
                self.shuffle(lanes)
            }
            [a, b, c, d] => {
                let halves = [self.in_one_vector(a, b), self.in_one_vector(c, d)];
                self.shuffle(halves.as_flattened())
            }
            _ if sources.len() <= 2 => self.shuffle(lanes),
            _ => {
                let is_merged = |lane: &Lane| sources[..2].contains(&lane.0);
                let merged = self
                    .shuffle(&lanes.iter().map(|lane| if is_merged(lane) { *lane } else { lanes[0] }).collect_vec());
                let rest =
                    lanes.iter().enumerate().map(|(at, lane)| if is_merged(lane) { (merged, at) } else { *lane });
                self.pick_vector(&rest.collect_vec())
            }
        }
    }

    /// Two of four lanes. Each brings its neighbour, so that the shuffle serves the next field too.
    fn in_one_vector(&mut self, a: Lane, b: Lane) -> [Lane; 2] {
        if a.0 == b.0 {
            return [a, b];
        }
        let both = self.shuffle(&[(a.0, a.1 & !1), (a.0, a.1 | 1), (b.0, b.1 & !1), (b.0, b.1 | 1)]);
        [(both, a.1 % 2), (both, 2 + b.1 % 2)]
    }

    /// Of lanes from at most two vectors.
    fn shuffle(&mut self, lanes: &[Lane]) -> Value {
        let (first, size) = (lanes[0].0, 16 / lanes.len());
        let second = lanes.iter().map(|lane| lane.0).find(|&source| source != first).unwrap_or(first);
        let bytes = std::array::from_fn(|byte| {
            let (source, lane) = lanes[byte / size];
            (16 * usize::from(source != first) + lane * size + byte % size) as u8
        });
        self.emit(VectorOp::Shuffle(bytes), &[first, second], self.ty(first))
    }
}
