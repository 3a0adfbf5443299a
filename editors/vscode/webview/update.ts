/** What the extension tells the graph's page. */
export interface Update {
  /** The latest picture. It is out of date if either of the others is set. */
  svg?: string;
  busy?: boolean;
  problem?: string;
}
