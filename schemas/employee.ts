import type { Condition } from 'crdgen/schema';

/**
 * A member of staff.
 * @crd example.com/v1
 * @shortName emp
 */
export interface Employee {
  spec: EmployeeSpec;
  status?: EmployeeStatus;
}

interface EmployeeSpec {
  /** @minLength 1 @maxLength 128 @example "Full Name" @printColumn "Full name" */
  fullName: string;
  /** @default "engineering" @printColumn @selectable */
  department?: 'engineering' | 'finance' | 'operations' | 'sales';
  /** @format email @maxLength 254 */
  email?: string;
  /** @listType set @maxItems 32 */
  skills?: string[];
}

interface EmployeeStatus {
  /**
   * The name of the ConfigMap that holds the employee's details.
   * @printColumn
   */
  configMap?: string;
  conditions?: Condition[];
}
