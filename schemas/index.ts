import type { Condition } from 'crdgen/schema';

/**
 * An index on a database table.
 * @crd database.example.com/v1
 * @shortName idx
 * @printColumn Ready .status.conditions[?(@.type=="Ready")].status
 * @printColumn Reason .status.conditions[?(@.type=="Ready")].reason
 */
export interface Index {
  spec: IndexSpec;
  status?: IndexStatus;
}

/**
 * The name of a table or a column.
 * @maxLength 63
 * @pattern ^[A-Za-z_][A-Za-z0-9_]*$
 */
type Identifier = string;

interface IndexSpec {
  /**
   * The table to index.
   * @example "orders" @printColumn
   */
  table: Identifier;
  /**
   * The indexed columns, most significant first.
   * @minItems 1 @maxItems 16
   * @example ["customer_id", "created_at"]
   * @rule self.all(column, self.exists_one(other, other == column))
   * @message a column may be listed only once
   */
  columns: Identifier[];
  /**
   * Whether two rows may not have the same values in these columns.
   * @default false @printColumn
   */
  unique?: boolean;
}

interface IndexStatus {
  /** The name of the index in the database. */
  indexName?: string;
  conditions?: Condition[];
}
