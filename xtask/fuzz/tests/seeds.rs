//! A target that refused its own seeds would fuzz nothing but that refusal.

#[test]
fn every_target_accepts_its_seeds() {
    let mut refused = Vec::new();
    for target in keel_fuzz::targets() {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        let numbers = (0..seeds.len()).filter(|&number| !(target.run)(&seeds[number]));
        refused.extend(numbers.map(|number| (target.name, number)));
    }
    assert_eq!(refused, []);
}
