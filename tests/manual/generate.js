// `make manual`: writes the generated pages again.

import { writeFileSync } from 'node:fs';

import { readCommand } from './help.js';
import { generatedPages } from './pages.js';

for (const [path, text] of Object.entries(generatedPages(readCommand()))) writeFileSync(path, text);
