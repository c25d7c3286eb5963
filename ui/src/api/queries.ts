// Commands as React state. A query names the topics it depends on, and reloads when any process changes one.

import { keepPreviousData, type Query, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import { listen } from "@tauri-apps/api/event";
import { notifyFailure } from "../components/toast";
import type { Topic } from "./generated";
import { type Args, type CallOptions, type Command, type CoreError, type Output, rpc } from "./rpc";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", gcTime: 30_000, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

type QueryOptions<Data> = {
  enabled?: boolean;
  /** Keeps the last answer on screen while new arguments load, as for a search. */
  keepPrevious?: boolean;
  project?: string;
  /** Also reloads this often while `when` holds, for a change that nobody is left to announce. */
  poll?: { everyMs: number; when: (data: Data) => boolean };
};

export function useCommand<C extends Command>(
  name: C,
  args: Args<C>,
  topics: Topic[],
  options: QueryOptions<Output<C>> = {},
) {
  const { enabled, keepPrevious, project, poll } = options;
  return useQuery<Output<C>, CoreError>({
    queryKey: [name, args, project],
    queryFn: () => rpc(name, args, { project }),
    meta: { topics },
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
    refetchInterval: poll && (({ state: { data } }) => data !== undefined && poll.when(data) && poll.everyMs),
    refetchIntervalInBackground: true,
  });
}

type ActionOptions = Pick<CallOptions, "project"> & {
  /** The caller shows `error` itself, beside what it concerns. Otherwise a toast does. */
  inline?: boolean;
};

export function useAction<C extends Command>(name: C, { inline, project }: ActionOptions = {}) {
  return useMutation<Output<C>, CoreError, Args<C>>({
    mutationFn: (args) => rpc(name, args, { project }),
    onError: inline ? undefined : notifyFailure,
  });
}

const SHORTEST_GAP_MS = 80;
const changed = new Set<Topic>();
const reloading = new Set<Topic>();

/** One reload per topic at a time, so that a stream of changes neither starves nor floods the page. */
async function reload(topic: Topic) {
  changed.add(topic);
  if (reloading.has(topic)) return;
  reloading.add(topic);
  const filter = {
    predicate: (query: Query) => (query.meta?.topics as Topic[] | undefined)?.includes(topic) === true,
  };
  while (changed.delete(topic)) {
    // A first load that is under way may have read the state from before the change.
    await queryClient.cancelQueries(filter);
    await queryClient.invalidateQueries(filter);
    await new Promise((resolve) => setTimeout(resolve, SHORTEST_GAP_MS));
  }
  reloading.delete(topic);
}

export const followChanges = () => listen<Topic>("changed", (event) => reload(event.payload));
