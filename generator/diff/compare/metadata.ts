// Changes to a CRD's own labels and annotations, some of which decide whether it survives.
import type { CustomResourceDefinition } from '../../../lib/validator/crd.js';
import { listText, type Finding, type Pair } from '../finding.js';

/** What tools write on a CRD that they have applied. */
const TOOL_KEYS = /^(kubectl\.kubernetes\.io|meta\.helm\.sh|argocd\.argoproj\.io|kustomize\.toolkit\.fluxcd\.io)\//;
/** Each keeps a tool from deleting the CRD while its value matches. */
const PROTECTIONS: [key: string, value: RegExp, tool: string][] = [
  ['helm.sh/resource-policy', /^\s*keep\s*$/i, 'Helm'],
  ['argocd.argoproj.io/sync-options', /\bPrune=(false|confirm)\b/, 'a prune by Argo CD'],
  ['argocd.argoproj.io/sync-options', /\bDelete=(false|confirm)\b/, 'Argo CD'],
  ['kustomize.toolkit.fluxcd.io/prune', /^disabled$/i, 'Flux'],
];
const CA_INJECTION = /^cert-manager\.io\/inject-/;

export function* compareMetadata({ old, new: next }: Pair<CustomResourceDefinition>): Generator<Finding> {
  const keepsWebhook = [old, next].every(({ spec }) => spec.conversion?.strategy === 'Webhook');
  for (const part of ['labels', 'annotations'] as const) {
    const [before = {}, after = {}] = [old.metadata[part], next.metadata[part]];
    const about = { at: ['metadata', part], code: 'metadata-changed' } as const;
    const harmless: string[] = [];
    for (const key of [...new Set([...Object.keys(before), ...Object.keys(after)])].sort()) {
      const [was, is] = [before[key], after[key]];
      if (was === is) continue;
      const lifted = PROTECTIONS.find(
        ([name, value]) => name === key && value.test(was ?? '') && !value.test(is ?? ''),
      );
      if (lifted) {
        const message = `"${key}: ${was}" is gone, so ${lifted[2]} may delete the CRD, and all its objects with it`;
        yield { ...about, severity: 'risky', message };
      } else if (keepsWebhook && was !== undefined && CA_INJECTION.test(key)) {
        const message = `${key} changed, which gives the conversion webhook its caBundle`;
        yield { ...about, severity: 'risky', message };
      } else if (!TOOL_KEYS.test(key)) harmless.push(key);
    }
    if (harmless.length > 0) yield { ...about, severity: 'safe', message: `${part} changed: ${listText(harmless)}` };
  }
}
