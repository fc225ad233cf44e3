pub fn programs() -> Vec<(String, String)> {
    vec![]
}
