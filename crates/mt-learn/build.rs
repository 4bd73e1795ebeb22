//! Links the system's OpenBLAS under the `lapack` feature, since ndarray-linalg is given no back end.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_FEATURE_LAPACK").is_some() {
        println!("cargo::rustc-link-lib=openblas");
    }
}
