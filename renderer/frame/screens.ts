import {
  ChartColumn,
  HeartPulse,
  Inbox,
  LayoutGrid,
  List,
  Settings,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react'
import type { ComponentType } from 'react'
import type { Screen } from '#shared/screens.ts'
import { FailuresScreen } from '../failures/failures-screen.tsx'
import { HealthScreen } from '../health/health-screen.tsx'
import { InboxScreen } from '../inbox/inbox-screen.tsx'
import { AgentsOrReview } from '../review/review-screen.tsx'
import { SessionsScreen } from '../sessions/sessions-screen.tsx'
import { SettingsScreen } from '../settings/settings-screen.tsx'
import { UsageScreen } from '../usage/usage-screen.tsx'

export const SCREEN_PARTS: Record<Screen, { Icon: LucideIcon; View: ComponentType }> = {
  sessions: { Icon: List, View: SessionsScreen },
  failures: { Icon: TriangleAlert, View: FailuresScreen },
  usage: { Icon: ChartColumn, View: UsageScreen },
  health: { Icon: HeartPulse, View: HealthScreen },
  agents: { Icon: LayoutGrid, View: AgentsOrReview },
  inbox: { Icon: Inbox, View: InboxScreen },
  settings: { Icon: Settings, View: SettingsScreen },
}
