import { Cpu, Database, Library, SlidersHorizontal } from '@lucide/vue'

/** Each entry is a route at `/admin/<name>` and a link in the sidebar, labelled by the text `<name>.title`. */
export const adminPages = [
  { name: 'knowledge', icon: Library, component: () => import('@/features/knowledge/KnowledgePage.vue') },
  { name: 'data', icon: Database, component: () => import('@/features/data/DataPage.vue') },
  { name: 'models', icon: Cpu, component: () => import('@/features/models/ModelsPage.vue') },
  { name: 'settings', icon: SlidersHorizontal, component: () => import('@/features/settings/SettingsPage.vue') },
]
