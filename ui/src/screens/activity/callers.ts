// Who made a call, as the core records it and as a person reads it.

export function callerName(caller: string): string {
  if (caller === "window") return "this window";
  if (caller === "cli") return "the command line";
  return caller.replace(/^(agent|capability|job):(.*)/s, "$2 ($1)");
}
