/** What the extension tells the graph's page. */
export interface Update {
  /** The latest picture. */
  svg?: string;
  /** The picture may not be true any more. */
  stale?: boolean;
  /** Why no newer one is being drawn. */
  warning?: string;
}
