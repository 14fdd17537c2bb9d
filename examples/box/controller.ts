import { defineController, type Controller } from 'crdgen/runtime';
import { Box } from '../../generated/clients/boxes.example.com/v1/index.js';
import type { Robot } from './robot.js';

export function boxController(carry: Robot): Controller {
  return defineController({
    for: Box,
    workers: 8,
    async reconcile({ metadata, spec: { shelf }, status }, { setStatus, cache, signal }) {
      if (status?.state === 'Settled' && status.shelf === shelf) return;
      if (status?.state !== 'Retrying') await setStatus({ state: 'Moving' });
      try {
        await carry(`${metadata.namespace}/${metadata.name}`, shelf, signal);
      } catch (error) {
        await setStatus({ state: 'Retrying' });
        throw error;
      }
      // Any number of edits during the trip bring one more reconcile, with the last of them.
      const isStillWanted = cache.get(Box, metadata)?.spec.shelf === shelf;
      await setStatus(isStillWanted ? { state: 'Settled', shelf } : { state: 'Moving' });
    },
  });
}
