/** Listeners by kind of event. One that throws stops neither the others nor the client. */

type Listener = (event: never) => void;

export class Listeners {
  private readonly byKind = new Map<string, readonly Listener[]>();

  /** Returns a function that removes it. */
  add(kind: string, listener: Listener): () => void {
    const own: Listener = (event) => listener(event);
    this.byKind.set(kind, [...(this.byKind.get(kind) ?? []), own]);
    return () => {
      this.byKind.set(kind, this.byKind.get(kind)?.filter((each) => each !== own) ?? []);
    };
  }

  emit(kind: string, event: object): void {
    const listeners = this.byKind.get(kind) ?? [];
    if (!listeners.length && "error" in event) console.error(event.error);
    for (const listener of listeners) {
      try {
        listener(event as never);
      } catch (error) {
        if (kind === "error") console.error(error);
        else this.emit("error", { error });
      }
    }
  }
}
