package peer;

import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.InverseErf;

/** The closed form for two teams: one match's prediction and update, seen from the first team. */
final class TrueSkill {
  static final double MU = 25;
  static final double SIGMA = MU / 3;
  private static final double BETA_SQUARED = SIGMA * SIGMA / 4;
  private static final double TAU_SQUARED = SIGMA * SIGMA / 10_000;
  private static final double DRAW_QUANTILE = Math.sqrt(2) * InverseErf.value(0.1);

  final double quality;
  final double firstWins;
  final double secondWins;
  private final double meanStep;
  private final double varianceStep;

  /** `result` is 1 if the first team won, 0 for a draw and -1 if it lost. */
  TrueSkill(double meanLead, double varianceSum, int players, int result) {
    double noise = players * BETA_SQUARED;
    double spread = noise + varianceSum;
    double margin = DRAW_QUANTILE * Math.sqrt(noise);
    quality = Math.sqrt(noise / spread) * Math.exp(-meanLead * meanLead / (2 * spread));
    firstWins = cdf((meanLead - margin) / Math.sqrt(spread));
    secondWins = cdf((-meanLead - margin) / Math.sqrt(spread));

    double c = Math.sqrt(spread + players * TAU_SQUARED);
    double t = meanLead / c;
    double e = margin / c;
    if (result == 0) {
      double mass = cdf(e - t) - cdf(-e - t);
      double v = (pdf(e + t) - pdf(e - t)) / mass;
      meanStep = v / c;
      varianceStep = (v * v + ((e - t) * pdf(e - t) + (e + t) * pdf(e + t)) / mass) / (c * c);
    } else {
      double x = result * t - e;
      double v = pdf(x) / cdf(x);
      meanStep = result * v / c;
      varianceStep = v * (v + x) / (c * c);
    }
  }

  double muAfter(int team, double mu, double sigma) {
    return mu + (team == 0 ? meanStep : -meanStep) * (sigma * sigma + TAU_SQUARED);
  }

  double sigmaAfter(double sigma) {
    double variance = sigma * sigma + TAU_SQUARED;
    return Math.sqrt(variance * (1 - variance * varianceStep));
  }

  private static double pdf(double x) {
    return Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
  }

  private static double cdf(double x) {
    return Erfc.value(-x / Math.sqrt(2)) / 2;
  }
}
