/**
 * A calculation on two numbers.
 * @crd math.io/v1
 */
export interface SimpleMath {
  spec: SimpleMathSpec;
  status?: SimpleMathStatus;
}

interface SimpleMathSpec {
  /**
   * The left operand.
   * @example 6 @printColumn
   */
  number1: number;
  /**
   * What to do with the two numbers.
   * @printColumn
   */
  operation: Operation;
  /**
   * The right operand.
   * @example 3 @printColumn
   */
  number2: number;
}

type Operation = 'add' | 'subtract' | 'multiply' | 'divide';

interface SimpleMathStatus {
  /**
   * The outcome of the calculation.
   * @printColumn
   */
  result?: number;
}
