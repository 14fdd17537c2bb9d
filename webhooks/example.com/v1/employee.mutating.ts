import { defineMutatingWebhook, type Admitted } from 'crdgen/runtime';
import { Employee } from '../../../generated/clients/example.com/v1/employee.client.js';

function tidy({ metadata, spec }: Admitted<typeof Employee>): void {
  metadata.labels = { ...metadata.labels, 'example.com/department': spec.department };
  spec.fullName = spec.fullName.trim().replace(/\s+/g, ' ');
  // Only the domain of an address ignores case.
  if (spec.email) spec.email = spec.email.replace(/@[^@]*$/, (domain) => domain.toLowerCase());
}

export default defineMutatingWebhook({ for: Employee, create: tidy, update: tidy });
