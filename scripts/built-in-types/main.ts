// Rewrites `lib/k8s/` from the OpenAPI documents of a throwaway API server: `npm run k8s`.
import fs from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../generator/package.js';
import { startControlPlane } from '../../lib/testing/index.js';
import { deriveBuiltIns } from './derive.js';

const plane = await startControlPlane();
try {
  const files = await deriveBuiltIns(plane);
  const folder = path.join(packageRoot, 'lib/k8s');
  for (const name of fs.readdirSync(folder).filter((name) => name !== 'README.md'))
    fs.rmSync(path.join(folder, name), { recursive: true });
  for (const file of files) {
    fs.mkdirSync(path.dirname(path.join(folder, file.path)), { recursive: true });
    fs.writeFileSync(path.join(folder, file.path), file.text);
  }
  console.log(`Wrote ${files.length} files to lib/k8s/.`);
} finally {
  await plane.stop();
}
