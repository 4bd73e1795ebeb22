//! `cargo bench -p benches -- FILTER`, where the filter is part of a name such as `adjust/bh/1000000`.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use isotonic::Isotonic;
use mt_sim::Sample;
use pi0::diagnose::{CovariateCheck, Covariates, Shape};
use pi0::{Comparison, Estimator, Method, Null, Procedure};

const SIZES: [usize; 3] = [10_000, 1_000_000, 10_000_000];

/// Times `job` at each size, on z-tests of which a tenth are signals, with one covariate.
fn measure<T>(criterion: &mut Criterion, group: &str, name: &str, job: impl Fn(&Sample) -> T) {
    let mut group = criterion.benchmark_group(group);
    for n in SIZES {
        // A benchmark that the filter leaves out draws nothing.
        let sample = LazyCell::new(|| {
            mt_sim::design(&format!("sparse:n={n}:share=0.1")).unwrap().generator().draw(1)
        });
        group.throughput(Throughput::Elements(n as u64));
        group.bench_function(BenchmarkId::new(name, n), |bencher| {
            let sample = &*sample;
            bencher.iter(|| job(sample));
        });
    }
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let c = &mut criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    for procedure in Procedure::ALL.into_iter().filter(|p| !matches!(p, Procedure::Adaptive(_))) {
        measure(c, "adjust", &procedure.to_string(), |s| procedure.adjust(&s.p_values()).unwrap());
    }
    for method in Method::ALL {
        measure(c, "pi0", method.name(), |s| method.estimate(&s.p_values()).unwrap());
    }
    measure(c, "pi0", "three", |s| Comparison::new(&s.p_values()).unwrap());
    for null in Null::ALL {
        measure(c, "lfdr", &null.to_string(), |s| null.local_fdr(&s.p_values(), None).unwrap());
    }
    measure(c, "diagnose", "shape", |s| Shape::of(&s.p_values()));
    measure(c, "diagnose", "covariate", |s| {
        let x = Covariates::new().numeric("x", s.coordinates()[0]);
        CovariateCheck::of_each(x.columns(), &s.p_values()).unwrap()
    });
    measure(c, "isotonic", "noise", |s| Isotonic::increasing().fit(&s.p, None).unwrap());
    measure(c, "adapt", "default", |s| adapt::adapt(&s.p, s.coordinates()[0]).unwrap());
    c.final_summary();
}
