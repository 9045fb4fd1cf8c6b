/** Asking the admin listener. Addresses are relative, so they keep the page's token. */

type Query = Record<string, string | number>;

/** The server answered, and said no. */
export class Refusal extends Error {}

export async function ask(name: string, query: Query = {}, method = "GET"): Promise<Response> {
  const words = new URLSearchParams(Object.entries(query).map(([key, each]) => [key, `${each}`]));
  const response = await fetch(`../inspect/${name}?${words.toString()}`, { method });
  if (response.status === 401) throw new Refusal("The server's token has changed.");
  if (!response.ok) throw new Refusal((await response.text()).slice(0, 200));
  return response;
}

export async function askFor<T>(name: string, query: Query = {}, method = "GET"): Promise<T> {
  return (await (await ask(name, query, method)).json()) as T;
}

const RETRY_MILLISECONDS = 2000;

/** Runs a task again and again, one at a time, and not at all while the page is out of sight. */
export class Poller {
  /** Why the last run failed, or empty. */
  trouble = "";
  #wake = (): void => undefined;
  #isHurried = false;

  /** The task gives the milliseconds to wait before its next run. */
  constructor(task: () => Promise<number>) {
    document.addEventListener("visibilitychange", () => this.hurry());
    queueMicrotask(() => void this.#run(task));
  }

  hurry(): void {
    this.#isHurried = true;
    this.#wake();
  }

  async #run(task: () => Promise<number>): Promise<never> {
    for (;;) {
      let pause = RETRY_MILLISECONDS;
      this.#isHurried = false;
      try {
        if (!document.hidden) pause = await task();
        this.trouble = "";
      } catch (error) {
        this.trouble = error instanceof Refusal ? error.message : "The server does not answer.";
      }
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, this.#isHurried ? 0 : pause);
      });
    }
  }
}
