// Gaussian processes on a list of points, conditioned on one observation at a time.
{
  const { sum, normalise } = criteria;
  const unpacked = (text) => new Float64Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const lower = (i, j) => (i < j ? (j * (j + 1)) / 2 + i : (i * (i + 1)) / 2 + j); // a place in a lower triangle
  const [answers, random] = [unpacked(setup.answers), unpacked(setup.random)];
  const priors = setup.hypotheses.map((each) => unpacked(each.covariance));
  const candidates = Array.from({ length: setup.candidates }, (_, i) => i);
  const LOG_TINY = -600;

  class Process {
    constructor({ noise, prior, samples }, covariance) {
      Object.assign(this, { noise: noise ** 2, logWeight: Math.log(prior), covariance: covariance.slice() });
      this.mean = setup.x.map(() => 0);
      this.samples = samples.map((each) => [...each]);
    }

    // Of the noisy y.
    variance(i) {
      return Math.max(this.covariance[lower(i, i)], 0) + this.noise;
    }

    // `errors` are standard normal numbers: a sample bends as the mean does, toward a noisy y of its own.
    tell(index, y, errors) {
      const [variance, miss] = [this.variance(index), y - this.mean[index]];
      const column = setup.x.map((_, i) => this.covariance[lower(i, index)]);
      const bent = (curve, gap) => curve.map((value, i) => value + (column[i] * gap) / variance);
      this.logWeight -= (miss ** 2 / variance + Math.log(2 * Math.PI * variance)) / 2;
      this.mean = bent(this.mean, miss);
      this.samples = this.samples.map((curve, s) => bent(curve, y + Math.sqrt(this.noise) * errors[s] - curve[index]));
      for (let i = 0, place = 0; i < column.length; i++) {
        for (let j = 0; j <= i; j++) this.covariance[place++] -= (column[i] * column[j]) / variance;
      }
    }

    // The mean over the candidates r of gain(the fall in r's variance from measuring at i, that variance).
    averaged(gain, i) {
      const fall = (r) => this.covariance[lower(i, r)] ** 2 / this.variance(i);
      return sum(candidates, (r) => gain(fall(r), this.variance(r))) / candidates.length;
    }
  }

  const GAINS = {
    "variance-reduction": (fall) => fall,
    "expected-predictive-entropy": (fall, variance) => -Math.log1p(-fall / variance) / 2,
  };

  globalThis.Study = class {
    constructor(observations) {
      this.processes = setup.hypotheses.map((each, m) => new Process(each, priors[m]));
      this.observations = [];
      this.trace = [this.logWeights];
      this.known = new Map();
      for (const seen of observations) this.tell(seen);
    }

    get logWeights() {
      return normalise(this.processes.map((each) => each.logWeight));
    }

    // This step's uniform random number for candidate i.
    uniform(i) {
      return random[this.observations.length * candidates.length + i];
    }

    tell(seen) {
      const normal = (s) => Math.sqrt(-2 * Math.log(1 - this.uniform(2 * s))) * Math.cos(2 * Math.PI * this.uniform(2 * s + 1));
      for (const each of this.processes) each.tell(seen.index, seen.y, each.samples.map((_, s) => normal(s)));
      this.observations.push(seen);
      this.trace.push(this.logWeights);
      this.known.clear();
    }

    measure(index, by) {
      const repeat = this.observations.filter((seen) => seen.index === index).length;
      this.tell({ index, y: answers[index * setup.most + repeat], by });
    }

    scores(strategy, alpha) {
      const key = `${strategy} ${alpha}`;
      if (!this.known.has(key)) this.known.set(key, this.scored(strategy, alpha, this.logWeights));
      return this.known.get(key);
    }

    scored(strategy, alpha, logW) {
      const { processes } = this;
      if (strategy === "auto") return this.scores(Math.max(...logW) > Math.log(0.95) ? "variance-reduction" : "maxce", alpha);
      return candidates.map((i) => {
        if (strategy === "random") return this.uniform(i);
        if (strategy in GAINS) return sum(processes, (each, m) => Math.exp(logW[m]) * each.averaged(GAINS[strategy], i));
        const sd = processes.map((each) => Math.sqrt(each.variance(i)));
        return criteria.scores[strategy](logW, processes.map((each) => each.mean[i]), sd, alpha);
      });
    }

    // Where the leader's rivals are too unlikely for a float, they are raised together.
    ask(strategy, alpha) {
      const logW = this.logWeights;
      const lift = LOG_TINY - [...logW].sort((a, b) => b - a)[1];
      const faded = lift > 0 && ["maxce", "entropy", "box-hill"].includes(strategy);
      const scores = faded ? this.scored(strategy, alpha, logW.map((each) => each && each + lift)) : this.scores(strategy, alpha);
      const best = Math.max(...scores);
      const tied = candidates.filter((i) => scores[i] >= best - 1e-10 * Math.abs(best));
      return tied[Math.floor(setup.ties[this.observations.length] * tied.length)];
    }
  };
}
