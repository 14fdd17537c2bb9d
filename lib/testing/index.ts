// `crdgen/testing`: a real control plane for tests.
export { admit, type AdmitOptions, type AdmitResult } from './admit.js';
export { BinariesUnavailableError, findBinaries } from './binaries.js';
export { createCertificate, type Certificate } from './certificate.js';
export { startControlPlane } from './control-plane.js';
export type { ControlPlane, ControlPlaneOptions } from './control-plane.js';
export type { RawRequestOptions, RawResponse } from './access.js';
export type { CrdSource } from './crds.js';
export { eventually, type EventuallyOptions } from './eventually.js';
export type { OperatorOptions } from './operator-token.js';
export { freePort } from './ports.js';
export { reconcileOnce } from './reconcile-once.js';
export type { Reconciled, ReconcileOnceOptions, SimulatedRequest, SimulatedWrite } from './reconcile-types.js';
export { assertRoundTrip } from './round-trip.js';
export type { WebhookEnvironment, WebhookTarget } from './webhooks.js';
