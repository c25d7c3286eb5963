// Searches the library as a person types: one search at a time, then straight to the latest text.

import { useCallback, useState } from "react";
import { useCommand } from "../../api";

/** Gives the best `firstLimit` matches. While there may be others, `loadMore` asks for them all. */
export function useSearch(text: string, firstLimit = 100) {
  const [args, setArgs] = useState<{ query: string; limit?: number }>({ query: text, limit: firstLimit });
  const found = useCommand("search", args, ["library"], { enabled: args.query !== "", keepPrevious: true });
  if (args.query !== text && !found.isFetching) setArgs({ query: text, limit: firstLimit });
  const isCut = text !== "" && found.data?.length === firstLimit;
  const canLoad = isCut && args.limit !== undefined && !found.isFetching;
  const loadMore = useCallback(() => setArgs(({ query }) => ({ query })), []);
  return {
    found,
    hasMore: isCut && (args.limit !== undefined || found.isFetching),
    loadMore: canLoad ? loadMore : undefined,
  };
}
