import type { CloseOptions, FleetView, FollowUp, PaneFrame, PaneInput, SpawnRequest, TaskDetail } from './agents.ts'

/** Coding agents in herdr. A task is named by its id. */
export interface AgentsApi {
  fleet(): FleetView
  refreshFleet(): void
  modelAliases(): string[]
  /** Returns the task's id once it is on record. It then queues and starts in the background. */
  spawnAgent(request: SpawnRequest): string
  resumeTask(id: string): void
  task(id: string): TaskDetail
  /** Returns whether it is known to have arrived. */
  followUp(id: string, message: FollowUp): boolean
  promptAgain(id: string): void
  sendKeys(id: string, keys: string[]): void
  interruptTask(id: string): void
  markIdle(id: string): void
  confirmPane(id: string): void
  closeTask(id: string, options: CloseOptions): void
  markSeen(id: string): void
  /** Fetches what is new in a transcript that is on another machine. */
  syncTranscript(id: string): void
  taskFolder(id: string): string
  openInEditor(id: string): void
  /** Starts a live view of an agent's pane, and returns the id of its stream. */
  openPane(id: string, control: boolean): string
  paneFrames(streamId: string): { frames: PaneFrame[]; ended: string | undefined }
  paneInput(streamId: string, input: PaneInput): void
  closePane(streamId: string): void
  /** Each live view is a process, which would outlive the app. None opens after this. */
  closePanesForGood(): void
}
