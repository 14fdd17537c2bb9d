// This file is yours: crdgen writes it once, and only if it is missing.
import { defineConversion } from 'crdgen/runtime';
import { Box as BoxV1alpha1 } from '../../../generated/clients/boxes.example.com/v1alpha1/box.client.js';
import { Box as BoxV1 } from '../../../generated/clients/boxes.example.com/v1/box.client.js';

/**
 * Converts v1alpha1 to and from v1. Each function returns the other version's fields, `status` included.
 * `assertRoundTrip` from `crdgen/testing` checks that nothing is lost.
 */
export default defineConversion({
  for: BoxV1alpha1,
  storage: BoxV1,
  toStorage(_object) {
    throw new Error('The conversion from v1alpha1 to v1 has not been written.');
  },
  fromStorage(_stored) {
    throw new Error('The conversion from v1 to v1alpha1 has not been written.');
  },
});
