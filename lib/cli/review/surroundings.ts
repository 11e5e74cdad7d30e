import type { Owners } from './owners';
import type { Change } from './plan';
import { recordedGroups } from './strays';
import { at } from './values';

/** What the rest of a plan says of one resource. */
export class Surroundings {
  private readonly byOwner: Map<string | undefined, Change[]>;
  private readonly templates: Map<unknown, Change>;
  private readonly retired: Set<string>;

  public constructor(
    changes: Change[],
    public readonly owners: Owners,
  ) {
    const present = changes.filter(({ isDeposed }) => !isDeposed);
    this.byOwner = Map.groupBy(present, (change) => owners.pathOf(change));
    const templates = present.filter(({ type, before }) => type === 'aws_launch_template' && before);
    this.templates = new Map(templates.map((change) => [at(change.before, 'id'), change]));
    this.retired = new Set(present.flatMap(recordedGroups).flatMap(({ name, isRetired }) => (isRetired ? name : [])));
  }

  /** All resources of the same construct. None, for one that is not of this library. */
  public relatedTo(change: Change): Change[] {
    const path = this.owners.pathOf(change);
    return (path && this.byOwner.get(path)) || [];
  }

  public template(id: unknown): Change | undefined {
    return this.templates.get(id);
  }

  /** Whether a group is emptied in steps before it goes. */
  public isRetired(groupName: string): boolean {
    return this.retired.has(groupName);
  }
}
