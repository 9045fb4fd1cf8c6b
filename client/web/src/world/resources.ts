/** Reference-counted objects that the game loads by name. */

export interface Loader<R = unknown> {
  /** Makes the game's own object. The signal fires if nothing wants it any more. */
  load(name: string, signal: AbortSignal): Promise<R>;
  unload?(name: string, object: R): void;
}

export class Resource {
  holders = 0;
  outcome?: { object: unknown } | { failure: string };
  readonly aborter = new AbortController();

  constructor(readonly name: string) {}
}

export class Resources {
  private readonly held = new Map<string, Resource>();
  /** Loads that have ended since the last update. */
  private ended: (() => void)[] = [];
  private readonly preloads: Resource[] = [];
  private finishedPreloads = 0;

  constructor(
    private readonly loader: Loader | undefined,
    private readonly onError: (error: unknown) => void,
  ) {}

  get isPreloading(): boolean {
    return this.finishedPreloads < this.preloads.length;
  }

  objectOf(name: string): unknown {
    const outcome = this.held.get(name)?.outcome;
    return outcome && "object" in outcome ? outcome.object : undefined;
  }

  preload(name: string): void {
    this.preloads.push(this.acquire(name));
  }

  acquire(name: string): Resource {
    let resource = this.held.get(name);
    if (!resource) {
      this.held.set(name, (resource = new Resource(name)));
      void this.load(resource);
    }
    resource.holders++;
    return resource;
  }

  private async load(resource: Resource): Promise<void> {
    let outcome: Resource["outcome"];
    try {
      if (!this.loader) throw new Error("this client has no loader");
      outcome = { object: await this.loader.load(resource.name, resource.aborter.signal) };
    } catch (error) {
      outcome = { failure: error instanceof Error ? error.message : String(error) };
    }
    const finish = (): void => {
      resource.outcome = outcome;
      if (!resource.holders) this.unload(resource);
    };
    if (resource.holders) this.ended.push(finish);
    else finish();
  }

  release(resource: Resource): void {
    if (--resource.holders) return;
    this.held.delete(resource.name);
    if (resource.outcome) this.unload(resource);
    else resource.aborter.abort();
  }

  private unload({ name, outcome }: Resource): void {
    try {
      if (outcome && "object" in outcome) this.loader?.unload?.(name, outcome.object);
    } catch (error) {
      this.onError(error);
    }
  }

  /** A held resource changes only here. Returns whether any has. */
  update(): boolean {
    const [ended, before] = [this.ended, this.finishedPreloads];
    this.ended = [];
    for (const finish of ended) finish();
    for (; this.isPreloading; this.finishedPreloads++) {
      const { name, outcome } = this.preloads[this.finishedPreloads];
      if (!outcome) break;
      if ("failure" in outcome)
        this.onError(new Error(`cannot preload "${name}": ${outcome.failure}`));
    }
    return ended.length > 0 || this.finishedPreloads !== before;
  }
}
