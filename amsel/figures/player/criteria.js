// The selection criteria at one candidate, as in amsel/criteria. `logW` holds normalised log weights, and `mean`
// and `sd` each hypothesis's prediction of the noisy y.
{
  const ROOT_2PI = Math.sqrt(2 * Math.PI);
  const EXPONENT = 700;
  const clip = (value, low, high) => Math.min(Math.max(value, low), high);

  function sum(values, term) {
    let total = 0;
    for (let i = 0; i < values.length; i++) total += term(values[i], i);
    return total;
  }

  // The leader's log weight stays exact however close to 0 it is.
  function normalise(logW) {
    const top = Math.max(...logW);
    const leader = logW.indexOf(top);
    const rest = Math.log1p(sum(logW, (each, m) => (m === leader ? 0 : Math.exp(each - top))));
    return logW.map((each) => each - top - rest);
  }

  const entropy = (logW) => sum(logW, (each) => -Math.exp(each) * each);

  // Σ_m Σ_k w_m w_k KL(q_m ‖ q_k), with each pair's two directions added.
  function boxHill(logW, mean, sd) {
    let total = 0;
    for (let m = 0; m < logW.length; m++) {
      for (let k = 0; k < m; k++) {
        const [a, b] = [sd[m] ** 2, sd[k] ** 2];
        total += Math.exp(logW[m] + logW[k]) * ((a - b) ** 2 + (a + b) * (mean[m] - mean[k]) ** 2) / (2 * a * b);
      }
    }
    return total;
  }

  // ∫ q(y) H[w | y] dy by entropy's chain rule, from the widest prediction to the narrowest.
  function expectedEntropy(logW, mean, sd) {
    const order = logW.map((_, m) => m).filter((m) => logW[m] > -EXPONENT).sort((m, k) => sd[k] - sd[m]);
    const peak = logW.map((each, m) => each - Math.log(sd[m]));
    let total = 0;
    for (let place = 1; place < order.length; place++) {
      const [k, wider] = [order[place], order.slice(0, place)];
      const lead = clip(peak[k] - Math.max(...wider.map((j) => peak[j])), 0, EXPONENT);
      const [reach, nodes] = [Math.sqrt(42 + 2 * lead), Math.floor(Math.min(48 + 3 * lead, 384))];
      const step = (2 * reach) / (nodes - 1);
      let area = 0;
      for (let node = 0; node < nodes; node++) {
        const z = node * step - reach;
        let ratio = 0;
        for (const j of wider) {
          const other = (mean[k] - mean[j] + z * sd[k]) / sd[j];
          ratio += Math.exp(clip(peak[j] - peak[k] + (z * z - other * other) / 2, -EXPONENT, EXPONENT));
        }
        area += Math.exp((-z * z) / 2) * (Math.log1p(ratio) + ratio * Math.log1p(1 / ratio));
      }
      total += (Math.exp(logW[k]) * area * step) / ROOT_2PI;
    }
    return total;
  }

  // The paper's Eq. 12. Below the integral's resolution the two KL directions agree.
  function informationGain(logW, mean, sd) {
    const [before, ceiling] = [entropy(logW), boxHill(logW, mean, sd)];
    return ceiling < 1e-9 * before ? ceiling / 2 : clip(before - expectedEntropy(logW, mean, sd), 0, ceiling);
  }

  // Eq. 15: α·MaxCE + (1 − α)·H[q]. MaxCE (Eq. 14) is Box and Hill's score less the information gain.
  function mix(logW, mean, sd, alpha) {
    const gain = informationGain(logW, mean, sd);
    const each = sum(logW, (weight, m) => Math.exp(weight) * Math.log(sd[m] * ROOT_2PI * Math.sqrt(Math.E)));
    return alpha * (boxHill(logW, mean, sd) - gain) + (1 - alpha) * (gain + each);
  }

  const GAUSS = [[0, 128 / 225], ...[-1, 1].flatMap((side) => [-1, 1].map((sign) => [
    (side * Math.sqrt(5 + 2 * sign * Math.sqrt(10 / 7))) / 3,
    (322 - 13 * sign * Math.sqrt(70)) / 900,
  ]))];

  // ∫ q̄ H[w | y] dy and ∫ q̄ KL(w ‖ w | y) dy for the plain mean q̄, on panels that are halved until both are resolved.
  function underPlainMean(logW, mean, sd) {
    const [weights, heights] = [logW.map(Math.exp), sd.map((each) => -Math.log(each * ROOT_2PI))];
    function panel(low, high) {
      const areas = [0, 0];
      for (const [node, weight] of GAUSS) {
        const y = (low + high + node * (high - low)) / 2;
        const logDensity = mean.map((each, m) => heights[m] - ((y - each) / sd[m]) ** 2 / 2);
        const after = normalise(logDensity.map((each, m) => each + logW[m]));
        const mass = (weight * (high - low) * sum(logDensity, Math.exp)) / (2 * mean.length);
        areas[0] += mass * entropy(after);
        areas[1] += mass * sum(weights, (w, m) => w * (logW[m] - after[m]));
      }
      return areas;
    }
    const [total, floor] = [[0, 0], 1e-10 * entropy(logW) + 1e-290];
    function add(low, high, whole, halvings) {
      const middle = (low + high) / 2;
      const [left, right] = [panel(low, middle), panel(middle, high)];
      const rough = whole.some((area, i) => Math.abs(left[i] + right[i] - area) > 1e-8 * Math.abs(area) + floor);
      if (rough && halvings < 12) {
        add(low, middle, left, halvings + 1);
        add(middle, high, right, halvings + 1);
      } else total.forEach((_, i) => (total[i] += left[i] + right[i]));
    }
    const edges = mean.flatMap((each, m) => [-14, -7, -3, 0, 3, 7, 14].map((z) => each + z * sd[m])).sort((a, b) => a - b);
    edges.slice(1).forEach((high, i) => add(edges[i], high, panel(edges[i], high), 0));
    return total;
  }

  globalThis.criteria = {
    sum,
    normalise,
    entropy,
    scores: {
      maxce: (logW, mean, sd) => boxHill(logW, mean, sd) - informationGain(logW, mean, sd),
      entropy: informationGain,
      mix,
      uncertainty: (logW, mean, sd) => mix(logW, mean, sd, 0),
      qbc: (logW, mean, sd) => informationGain(normalise(logW.map(() => 0)), mean, sd),
      "box-hill": boxHill,
      "maxce-equal": (logW, mean, sd) => underPlainMean(logW, mean, sd)[1],
      "entropy-equal": (logW, mean, sd) => entropy(logW) - underPlainMean(logW, mean, sd)[0],
    },
  };
}
