use adapt::{Adapt, Covariates, Fit, PValues};
use mt_report::{Report, Study};
use mt_sim::Values;
use roxmltree::Document;

pub const ALPHA: f64 = 0.1;

/// P-values and covariates with their AdaPT fit.
pub struct Case {
    pub p: PValues<'static>,
    pub x: Covariates<'static>,
    pub fit: Fit,
}

impl Case {
    pub fn new(p: Vec<f64>, x: Covariates<'static>) -> Self {
        let p = PValues::new(p).unwrap();
        Self { fit: Adapt::new().run(&p, &x).unwrap(), p, x }
    }

    pub fn simulated(design: &str) -> Self {
        let sample = mt_sim::design(design).unwrap().generator().draw(0);
        let add = |x: Covariates<'static>, column: mt_sim::Column| match column.values {
            Values::Numeric(values) => x.numeric(column.name, values),
            Values::Categorical(codes) => x.categorical(column.name, codes.into_iter().map(Some)),
        };
        Self::new(sample.p, sample.covariates.into_iter().fold(Covariates::new(), add))
    }

    pub fn study(&self) -> Study<'_> {
        Study::new(&self.p, ALPHA).covariates(&self.x)
    }

    pub fn report(&self) -> Report {
        self.study().adapt(&self.fit)
    }
}

/// `n` evenly spread p-values in a scrambled order, of which the first twentieth are made small.
pub fn some_signal(n: usize) -> Vec<f64> {
    let null = |i: usize| (0.3 + i as f64 * 0.618_033_988_7).fract();
    (0..n).map(|i| if i < n / 20 { null(i) * 1e-4 } else { null(i) }).collect()
}

/// The text in an SVG document, which must be well-formed XML.
pub fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).expect("the SVG is well-formed XML");
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| node.text()).map(String::from).collect()
}

/// The numbers of red and of blue tests that a sentence under the slider starts with.
pub fn counts_in(sentence: &str) -> (usize, usize) {
    let words: Vec<String> = sentence.split(' ').map(|word| word.replace(',', "")).collect();
    (words[0].parse().unwrap(), words[3].parse().unwrap())
}
