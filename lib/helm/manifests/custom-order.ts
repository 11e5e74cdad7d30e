// A custom resource needs its CRD, and often a webhook, from a chart into which synth cannot look.
import type { ClusterContext } from '../../context/context';
import { Barrier } from '../../core/barrier';
import type { Resource } from '../../core/resource';
import { chartsOf } from '../installed-charts';

/** Has releases of custom resources follow the charts of their stack, but for those that were told to follow one of them. */
export class CustomOrder {
  private readonly waiting: Resource[] = [];
  private readonly charts: Barrier;
  private releasesSeen = 0;

  public static of(context: ClusterContext): CustomOrder {
    return context.shared('Charts', (id) => new CustomOrder(context, id));
  }

  private constructor(
    private readonly context: ClusterContext,
    id: string,
  ) {
    this.charts = new Barrier(context.scope, id, () => this.fill());
  }

  public holdBack(release: Resource): void {
    this.waiting.push(release);
    release.dependOn({
      // One that a controller waits for has moved up, and the charts of later stages follow it.
      addresses: () => (this.isMovedUp(release) ? [] : this.charts.addresses()),
    });
  }

  private isMovedUp(release: Resource): boolean {
    return !this.context.roster.isLaterThan(release, [this.context.roster.ready]);
  }

  private fill(): void {
    const { releases, roster, state } = this.context;
    // Every waiter asks, and the answer changes only with a new release.
    if (releases.length === this.releasesSeen) {
      return;
    }
    this.releasesSeen = releases.length;
    this.charts.clear();
    const local = new Set(releases);
    const waiting = this.waiting.filter((each) => !this.isMovedUp(each));
    for (const { release } of chartsOf(state)) {
      if (local.has(release) && !waiting.some((each) => roster.precedes(each, release))) {
        this.charts.add(release);
      }
    }
  }
}
