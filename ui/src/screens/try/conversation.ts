// The conversation and its running turn. Both outlive the screen.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import { type ChatStep, type ChatTools, type ChatTurn, type CoreError, type Progress, rpc } from "../../api";
import { notify } from "../../components";
import { usePreferences } from "../../frame/preferences";

export type Exchange = {
  id: number;
  message: string;
  steps: ChatStep[];
  /** What a tool is busy with, such as an install. */
  status?: string;
  /** Absent while it runs. */
  end?: {
    error: { code: string; message: string; details?: unknown } | null;
    canResume: boolean;
    milliseconds: number;
  };
};

type Conversation = {
  exchanges: Exchange[];
  history: ChatTurn["messages"];
  draft: string;
  /** Whose trace is shown, if not the latest one's. */
  inspected?: number;
  running?: AbortController;
};

export const useConversation = create<Conversation>(() => ({ exchanges: [], history: [], draft: "" }));

export const useToolOffer = create<{ tools: ChatTools }>()(
  persist((): { tools: ChatTools } => ({ tools: "all" }), { name: "try" }),
);

export const setDraft = (draft: string) => useConversation.setState({ draft });

export const stop = () => useConversation.getState().running?.abort();

let lastId = 0;

export function send(message: string) {
  const { exchanges, running } = useConversation.getState();
  if (running || !message.trim()) return;
  useConversation.setState({ draft: "" });
  void take({ id: ++lastId, message: message.trim(), steps: [] }, exchanges, false);
}

/** Goes on from where the last turn failed, so that no tool runs twice. */
export function retry() {
  const { exchanges, running } = useConversation.getState();
  const failed = exchanges.at(-1);
  if (running || !failed?.end) return;
  const { id, message, steps, end } = failed;
  const lastRequest = steps.findLastIndex((step) => step.type === "request" && step.task === null);
  const isFragment = (step: ChatStep, index: number) =>
    index > lastRequest && (step.type === "text" || step.type === "reasoning");
  const kept = end.canResume ? steps.filter((step, index) => !isFragment(step, index)) : [];
  void take({ id, message, steps: kept }, exchanges.slice(0, -1), end.canResume);
}

export function startAgain() {
  const { exchanges, history, running } = useConversation.getState();
  if (running) return;
  useConversation.setState({ exchanges: [], history: [], inspected: undefined });
  const undo = async () => {
    // What was said since is kept, after what comes back.
    const now = useConversation.getState();
    if (now.running) return;
    useConversation.setState({
      exchanges: [...exchanges, ...now.exchanges],
      history: [...history, ...now.history],
    });
  };
  notify("Started a new chat", { undo });
}

async function take(exchange: Exchange, earlier: Exchange[], resume: boolean) {
  const running = new AbortController();
  const steps: ChatStep[] = [];
  let isOver = false;
  const show = (latest: Partial<Exchange>) =>
    useConversation.setState({
      exchanges: [
        ...earlier,
        { ...exchange, ...latest, steps: [...exchange.steps, ...(latest.steps ?? steps)] },
      ],
    });
  const onProgress = ({ chat, message }: Progress) => {
    if (chat) steps[chat.index] = chat.step;
    // Progress travels apart from the result, and can arrive after it.
    if (!isOver) show({ status: message || undefined });
  };
  const { history } = useConversation.getState();
  useConversation.setState({ running, inspected: undefined });
  show({});
  try {
    const turn = await rpc(
      "chat",
      { message: exchange.message, history, resume, tools: useToolOffer.getState().tools },
      { signal: running.signal, onProgress, project: usePreferences.getState().project },
    );
    useConversation.setState({ history: turn.messages });
    show({
      steps: turn.steps,
      end: { error: turn.error, canResume: turn.can_resume, milliseconds: turn.duration_ms },
    });
  } catch (error) {
    show({ end: { error: error as CoreError, canResume: resume, milliseconds: 0 } });
  } finally {
    isOver = true;
    useConversation.setState({ running: undefined });
  }
}
