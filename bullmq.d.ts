import type {
  FailureCase,
  FailureCaseStatus,
  FailureSource,
  FixCompletionSummary,
  OlderFailureCase,
} from './index.js';

export interface QueueOptions {
  /**
   * A `redis://` or `rediss://` URL, ioredis options, or an ioredis client. A client only lends its
   * settings, and is left as it is. Default: `REDIS_URL`, or else `redis://localhost:6379`.
   */
  connection?: string | object | undefined;
  /** Default: `fixwright`. */
  queue?: string | undefined;
  /** Of every key in Redis. Default: `bull`. */
  prefix?: string | undefined;
}

export interface BullMqFailureSourceOptions extends QueueOptions {
  /** For how many milliseconds a worker that has died keeps its cases and causes. Default: 15000. */
  lockDuration?: number | undefined;
}

export interface EnqueueOptions {
  /** The folder that the paths of artifacts are relative to. Default: the working directory. */
  baseDir?: string | undefined;
}

/** A BullMQ queue with one job for each case. */
export declare class BullMqFailureSource implements FailureSource {
  /** Throws when an option is wrong, or bullmq or ioredis is missing. It connects on first use. */
  constructor(options?: BullMqFailureSourceOptions);
  /** Connects, and rejects when that fails. After that the source reconnects by itself. */
  ready(): Promise<void>;
  /** Adds a case with its artifacts, unless the queue has that failure. Resolves to the job's id. */
  enqueue(failureCase: FailureCase | OlderFailureCase, options?: EnqueueOptions): Promise<string>;
  /** Rejects after 10 seconds in which Redis is down or silent, as `ready` and `enqueue` do. */
  next(): Promise<FailureCase | null>;
  /** Waits for as long as Redis is down or silent. Rejects for a case that this source does not hold. */
  updateStatus(
    id: string,
    status: FailureCaseStatus,
    summary?: FixCompletionSummary,
  ): Promise<void>;
  claimCause(cause: string, caseId: string): Promise<boolean>;
  releaseCause(cause: string, caseId: string): Promise<void>;
  /** Gives back what it holds, if Redis is up, and disconnects for good. Stop the loop first. */
  close(): Promise<void>;
}

/** Connects, adds a case with its artifacts, and disconnects. Resolves to the job's id. */
export declare function enqueue(
  failureCase: FailureCase | OlderFailureCase,
  options?: QueueOptions & EnqueueOptions,
): Promise<string>;
