use crate::adapter::Adapter;

const BETAS: [f32; 2] = [0.9, 0.99];
const EPSILON: f32 = 1e-8;
/// A longer gradient is scaled down to this length.
const LONGEST_GRADIENT: f64 = 1.0;

/// AdamW (Loshchilov and Hutter, 2019), with gradient clipping.
pub struct AdamW {
    pub steps: usize,
    pub means: Vec<f32>,
    pub squares: Vec<f32>,
}

impl AdamW {
    pub fn new(size: usize) -> Self {
        Self { steps: 0, means: vec![0.0; size], squares: vec![0.0; size] }
    }

    /// `gradient` is a sum over `examples`. Only matrices decay, not biases or norms.
    pub fn step(
        &mut self,
        adapter: &mut Adapter,
        gradient: &[f32],
        examples: usize,
        learning_rate: f32,
        weight_decay: f32,
    ) {
        self.steps += 1;
        let length = gradient.iter().map(|g| f64::from(*g).powi(2)).sum::<f64>().sqrt();
        let scale = (examples.max(1) as f64).max(length / LONGEST_GRADIENT).recip() as f32;
        let [mean_bias, square_bias] = BETAS.map(|beta| 1.0 - beta.powf(self.steps as f32));
        for (_, shape, place) in &adapter.tensors {
            let kept = if shape.len() == 2 { 1.0 - learning_rate * weight_decay } else { 1.0 };
            let moments = self.means[place.clone()].iter_mut().zip(&mut self.squares[place.clone()]);
            for ((value, g), (mean, square)) in
                adapter.values[place.clone()].iter_mut().zip(&gradient[place.clone()]).zip(moments)
            {
                let g = g * scale;
                *mean = BETAS[0] * *mean + (1.0 - BETAS[0]) * g;
                *square = BETAS[1] * *square + (1.0 - BETAS[1]) * g * g;
                *value =
                    *value * kept - learning_rate * (*mean / mean_bias) / ((*square / square_bias).sqrt() + EPSILON);
            }
        }
    }
}
