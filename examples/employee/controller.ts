import { ConfigMap } from 'crdgen/k8s/core/v1';
import { defineController } from 'crdgen/runtime';
import { Employee } from '../../generated/clients/example.com/v1/index.js';

export const employeeController = defineController({
  for: Employee,
  owns: [ConfigMap],
  workers: 4,
  async reconcile({ metadata, spec }, { applyOwned, setStatus, setCondition }) {
    const { fullName, department, email, skills } = spec;
    try {
      // A key that is left out of an apply is removed.
      const data = { fullName, department, email, skills: skills?.join('\n') };
      await applyOwned(ConfigMap, { metadata: { name: metadata.name }, data });
    } catch (error) {
      await setCondition({ type: 'Ready', status: false, reason: 'ApplyFailed', message: String(error) });
      throw error;
    }
    await setStatus({ configMap: metadata.name }, [{ type: 'Ready', status: true, reason: 'Applied' }]);
  },
});
