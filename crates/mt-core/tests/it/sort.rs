use mt_core::sort::{float_key, sort_by_key};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Keys by position and a random word, in the shapes that trouble distribution sorts.
const SHAPES: [fn(u64, u64) -> u64; 10] = [
    |_, r| r,
    |_, r| r >> (r % 64),
    |_, r| float_key((r as f64 / u64::MAX as f64).powi(8)),
    |_, r| r % 3,
    |_, r| if r % 1000 == 0 { r } else { 7 },
    |_, r| if r % 50 == 0 { u64::MAX } else { r % 1000 },
    |i, _| i,
    |i, _| u64::MAX - i,
    |i, _| (i % 16) << 60 | i,
    |i, r| u64::from(((r % 100) as f32).to_bits()) << 32 | i,
];

#[test]
fn agrees_with_the_standard_sort() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for n in [0, 1, 20, 193, 1000, 32_768, 32_769, 150_000] {
        for (shape, key) in SHAPES.iter().enumerate() {
            let mut items: Vec<(u64, u64)> = (0..n).map(|i| (key(i, rng.random()), i)).collect();
            let mut expected = items.clone();
            expected.sort_unstable();
            sort_by_key(&mut items, |item| item.0);
            assert!(items.is_sorted_by_key(|item| item.0), "shape {shape}, n = {n}");
            items.sort_unstable();
            assert!(items == expected, "shape {shape}, n = {n} lost an item");
        }
    }
}

#[test]
fn ties_end_in_one_order_at_any_thread_count() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let items: Vec<u64> = (0..100_000).map(|i| rng.random_range(0..5000) << 32 | i).collect();
    let sorted_on = |threads| {
        let mut items = items.clone();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| sort_by_key(&mut items, |item| item >> 32));
        items
    };
    assert!(sorted_on(1) == sorted_on(5));
}
