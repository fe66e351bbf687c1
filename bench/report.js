// The figures as a table, as JSON and as a chart.

/**
 * @typedef {object} Sample
 * @property {number} latency
 * @property {string} job
 * @property {string} contender
 * @property {number} ms
 * @property {number} loads
 */

const CONTENDERS = {
  gateway: { label: 'airbnb-gateway', colour: '#0f766e' },
  floor: { label: 'The floor', colour: '#94a3b8' },
  playwright: { label: 'Playwright', colour: '#d97706' },
  manual: { label: 'By hand, with agent-browser', colour: '#7c3aed' },
};

/**
 * By the nearest rank.
 * @param {number[]} values
 * @param {number} share
 */
export const quantile = (values, share) =>
  Math.round(values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]);

/**
 * @param {Sample[]} samples
 * @param {number} latency
 */
function byJob(samples, latency) {
  const at = samples.filter((sample) => sample.latency === latency);
  return [...new Set(at.map(({ job }) => job))].map((job) => {
    const figures = Object.keys(CONTENDERS).map((contender) => {
      const own = at.filter((sample) => sample.job === job && sample.contender === contender);
      const [times, loads] = [own.map(({ ms }) => ms), own.map(({ loads }) => loads)];
      const figure = { median: quantile(times, 0.5), p95: quantile(times, 0.95), loads: quantile(loads, 0.5) };
      return /** @type {const} */ ([contender, own.length > 0 ? figure : null]);
    });
    return { job, figures: Object.fromEntries(figures) };
  });
}

/**
 * @param {Sample[]} samples
 * @param {number} latency
 */
export function table(samples, latency) {
  const rows = byJob(samples, latency).map(({ job, figures }) => {
    const cells = Object.values(figures).map((figure) => figure && `${figure.median} (${figure.p95}), ${figure.loads}`);
    const { gateway, ...others } = figures;
    const ratios = Object.values(others).map((other) => gateway && other && (gateway.median / other.median).toFixed(2));
    return `| ${[`\`${job}\``, ...cells, ...ratios].map((cell) => cell ?? '').join(' | ')} |`;
  });
  const heads = [`At ${latency} ms`, 'Gateway', 'Floor', 'Playwright', 'By hand', '÷ floor', '÷ Playwright', '÷ by hand'];
  return [`| ${heads.join(' | ')} |`, `|${'---|'.repeat(heads.length)}`, ...rows].join('\n');
}

/**
 * @param {Sample[]} samples
 * @param {number} latency
 */
export function medians(samples, latency) {
  return Object.fromEntries(
    byJob(samples, latency).map(({ job, figures }) => [
      job,
      Object.fromEntries(Object.entries(figures).map(([contender, figure]) => [`${contender}_ms`, figure?.median ?? null])),
    ]),
  );
}

/**
 * Each job has a scale of its own, on which its slowest contender fills the width.
 * @param {Sample[]} samples
 * @param {number} latency
 */
export function chart(samples, latency) {
  const [LEFT, WIDTH, BAR] = [80, 560, 16];
  const looks = Object.values(CONTENDERS);
  const parts = looks.map(({ label, colour }, index) => {
    const x = LEFT + index * 125;
    return `<rect x="${x}" y="38" width="11" height="11" fill="${colour}"/><text x="${x + 16}" y="48">${label}</text>`;
  });
  let y = 66;
  for (const { job, figures } of byJob(samples, latency)) {
    const bars = Object.values(figures).flatMap((figure, index) => (figure ? [{ ...figure, ...looks[index] }] : []));
    const longest = Math.max(...bars.map(({ median }) => median));
    parts.push(`<text x="16" y="${y + 12}" font-weight="600">${job}</text>`);
    for (const { median, colour } of bars) {
      const width = Math.round((WIDTH * median) / longest);
      parts.push(
        `<rect x="${LEFT}" y="${y}" width="${width}" height="${BAR - 3}" fill="${colour}"/>`,
        `<text x="${LEFT + width + 6}" y="${y + 11}">${(median / 1000).toFixed(median < 10_000 ? 2 : 1)} s</text>`,
      );
      y += BAR;
    }
    y += 12;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 710 ${y}" font-family="sans-serif" font-size="12" fill="#0f172a">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="16" y="22" font-size="14">Median time on the practice site at ${latency} ms. Each job has its own scale.</text>`,
    ...parts,
    '</svg>\n',
  ].join('\n');
}
