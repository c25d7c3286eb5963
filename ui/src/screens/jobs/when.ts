// A moment that is still to come, as short as it can be written.

const time = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function upcoming(seconds: number): string {
  const date = new Date(seconds * 1000);
  return (date.toDateString() === new Date().toDateString() ? time : dayAndTime).format(date);
}
