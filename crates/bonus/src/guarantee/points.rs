use ndarray::ArrayView2;

/// Values are capped here, so that sums of their squares stay finite in single precision.
const LARGEST: f64 = 1e15;

/// Vectors of one length, stored end to end to 24 significant bits.
#[derive(Debug, Clone)]
pub(crate) struct Points {
    pub dimension: usize,
    pub values: Vec<f32>,
}

/// A value within the range that [`Points`] hold.
#[inline]
pub(crate) fn capped(value: f64) -> f64 {
    value.clamp(-LARGEST, LARGEST)
}

/// A value as it is stored, with one spelling for zero.
#[inline]
pub(crate) fn stored(value: f64) -> f32 {
    capped(value) as f32 + 0.0
}

#[inline]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        for k in 0..4 {
            lanes[k] += a[k] * b[k];
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

impl Points {
    /// The rows of `x` that have no NaN, each after `transform`, and their row numbers.
    pub fn complete(x: ArrayView2<f64>, transform: impl Fn(&mut [f64])) -> (Self, Vec<u32>) {
        let (mut values, mut rows) = (Vec::with_capacity(x.len()), Vec::with_capacity(x.nrows()));
        let mut buffer = vec![0.0; x.ncols()];
        for (number, row) in (0..).zip(x.rows()) {
            buffer.iter_mut().zip(row).for_each(|(to, &value)| *to = capped(value));
            if !buffer.iter().any(|value| value.is_nan()) {
                transform(&mut buffer);
                values.extend(buffer.iter().map(|&value| stored(value)));
                rows.push(number);
            }
        }
        (Self { dimension: x.ncols(), values }, rows)
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.dimension
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.dimension..][..self.dimension]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.values.chunks_exact(self.dimension)
    }

    pub fn squared_lengths(&self) -> impl Iterator<Item = f32> {
        self.rows().map(|row| dot(row, row))
    }
}
