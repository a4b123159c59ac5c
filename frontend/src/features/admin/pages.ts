import {
  AppWindow,
  Cpu,
  Database,
  KeyRound,
  LayoutDashboard,
  Library,
  ListChecks,
  ScanSearch,
  ScrollText,
  ShieldCheck,
  SlidersHorizontal,
  ThumbsUp,
  UserRound,
  UsersRound,
  Workflow,
  Wrench,
} from '@lucide/vue'

import type { Role } from '@/api/types'

/** Each entry is a route at `/admin/<name>` and a link in the sidebar, labelled by the text `<name>.title`. */
export const adminPages = [
  { name: 'dashboard', icon: LayoutDashboard, component: () => import('@/features/dashboard/DashboardPage.vue') },
  { name: 'knowledge', icon: Library, component: () => import('@/features/knowledge/KnowledgePage.vue') },
  { name: 'data', icon: Database, component: () => import('@/features/data/DataPage.vue') },
  { name: 'tools', icon: Wrench, component: () => import('@/features/tools/ToolsPage.vue') },
  { name: 'plans', icon: Workflow, component: () => import('@/features/plans/PlansPage.vue') },
  { name: 'feedback', icon: ThumbsUp, component: () => import('@/features/feedback/FeedbackPage.vue') },
  { name: 'playground', icon: ScanSearch, component: () => import('@/features/playground/PlaygroundPage.vue') },
  { name: 'evaluation', icon: ListChecks, component: () => import('@/features/evaluation/EvaluationPage.vue') },
  { name: 'models', icon: Cpu, component: () => import('@/features/models/ModelsPage.vue') },
  { name: 'widgets', icon: AppWindow, component: () => import('@/features/widgets/WidgetsPage.vue') },
  { name: 'users', icon: UserRound, component: () => import('@/features/people/UsersPage.vue') },
  { name: 'groups', icon: UsersRound, component: () => import('@/features/people/GroupsPage.vue') },
  { name: 'keys', icon: KeyRound, component: () => import('@/features/keys/KeysPage.vue') },
  { name: 'sso', icon: ShieldCheck, component: () => import('@/features/sso/SsoPage.vue') },
  { name: 'logs', icon: ScrollText, component: () => import('@/features/logs/LogsPage.vue') },
  { name: 'settings', icon: SlidersHorizontal, component: () => import('@/features/settings/SettingsPage.vue') },
]

export function pagesFor(role: Role | undefined) {
  return adminPages.filter(({ name }) => role === 'admin' || (role === 'editor' && name === 'knowledge'))
}
