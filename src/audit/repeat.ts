export interface Repeating {
  /** Makes no more runs, and resolves when the one under way has ended. */
  stop(): Promise<void>;
}

/** Runs `task` after `delayMs`, and again after each delay that it gives. It must not reject. */
export function repeat(delayMs: number, task: () => Promise<number>): Repeating {
  let stopped = false;
  let running = Promise.resolve();
  let timer = setTimeout(run, delayMs).unref();

  function run(): void {
    running = task().then((nextMs) => {
      if (!stopped) timer = setTimeout(run, nextMs).unref();
    });
  }

  return {
    stop() {
      stopped = true;
      clearTimeout(timer);
      return running;
    },
  };
}
