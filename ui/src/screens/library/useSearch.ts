// Searches the library as a person types: one search at a time, then straight to the latest text.

import { useState } from "react";
import { useCommand } from "../../api";

export function useSearch(text: string, limit?: number) {
  const [query, setQuery] = useState(text);
  const found = useCommand("search", { query, limit }, ["library"], {
    enabled: query !== "",
    keepPrevious: true,
  });
  if (query !== text && !found.isFetching) setQuery(text);
  return found;
}
