/** What one step found. It has failed when it has a remedy. */
export interface Result {
  step: string;
  found: string;
  remedy?: string;
}
