//! Means, spreads and intervals of scores.

use super::dist::t_quantile;

/// Fewer clusters say too little of how clusters differ.
const FEWEST_CLUSTERS: usize = 3;

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The sample standard deviation.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    Some((values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt())
}

/// The mean, and its 95% interval by the jackknife over clusters, which holds up better than the sandwich estimate where
/// their sizes differ. `values` are sorted by their cluster.
pub fn clustered(values: &[(&str, f64)]) -> Option<(f64, Option<[f64; 2]>)> {
    let centre = mean(values.iter().map(|(_, value)| *value))?;
    let shift_without = |own: &[(&str, f64)]| {
        own.iter().map(|(_, value)| centre - value).sum::<f64>() / (values.len() - own.len()) as f64
    };
    let squares: Vec<f64> = values.chunk_by(|a, b| a.0 == b.0).map(|own| shift_without(own).powi(2)).collect();
    let interval = (squares.len() >= FEWEST_CLUSTERS).then(|| {
        let clusters = squares.len() as f64;
        let se = ((clusters - 1.0) / clusters * squares.iter().sum::<f64>()).sqrt();
        [-1.0, 1.0].map(|side| centre + side * t_quantile(0.975, clusters - 1.0) * se)
    });
    Some((centre, interval))
}

#[test]
fn more_values_of_the_same_clusters_do_not_narrow_the_interval_and_two_clusters_give_none() {
    let of = |each: usize| [("a", 0.2), ("b", 0.5), ("c", 0.8)].map(|it| vec![it; each]).concat();
    // The t interval of three means: 0.5 ± 4.302653 × 0.3 / √3.
    for values in [of(1), of(500)] {
        let [low, high] = clustered(&values).unwrap().1.unwrap();
        assert!((low + 0.245241).abs() < 1e-6 && (high - 1.245241).abs() < 1e-6);
    }
    assert_eq!(clustered(&of(9)[..18]).unwrap().1, None);
}

#[test]
fn a_cluster_that_holds_most_values_widens_the_interval() {
    // Without each cluster, the mean of 0.8 becomes 0, 8/9 and 8/9.
    let values = [vec![("a", 1.0); 8], vec![("b", 0.0), ("c", 0.0)]].concat();
    let se = (2.0 / 3.0 * (0.8_f64.powi(2) + 2.0 * (0.8_f64 - 8.0 / 9.0).powi(2))).sqrt();
    assert!((clustered(&values).unwrap().1.unwrap()[1] - 0.8 - 4.302653 * se).abs() < 1e-5);
}
