import { defineConversion } from 'crdgen/runtime';
import { Box as BoxV1 } from '../../../generated/clients/boxes.example.com/v1/box.client.js';
import { Box as BoxV1alpha1 } from '../../../generated/clients/boxes.example.com/v1alpha1/box.client.js';

/** v1 calls a location a shelf, and a phase a state. */
export default defineConversion({
  for: BoxV1alpha1,
  storage: BoxV1,
  toStorage: ({ spec, status }) => ({
    spec: { shelf: spec.location },
    status: status && { state: status.phase, shelf: status.location },
  }),
  fromStorage: ({ spec, status }) => ({
    spec: { location: spec.shelf },
    status: status && { phase: status.state, location: status.shelf },
  }),
});
