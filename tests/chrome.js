// The Chromium that the tests and the benchmark drive.

import { execFileSync } from 'node:child_process';

/** @returns {string} */
export function chromePath() {
  const find = 'command -v "$AIRBNB_GATEWAY_CHROME" || command -v google-chrome || command -v chromium || command -v chromium-browser';
  return execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim();
}
