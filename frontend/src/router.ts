import { createRouter, createWebHistory } from 'vue-router'

import { BASE_PATH } from '@/basePath'
import { adminPages } from '@/features/admin/pages'
import PortalPage from '@/features/portal/PortalPage.vue'

export function createAppRouter() {
  return createRouter({
    history: createWebHistory(BASE_PATH),
    routes: [
      { path: '/', name: 'portal', component: PortalPage },
      { path: '/c/:conversationId', name: 'conversation', component: PortalPage, props: true },
      {
        path: '/plans',
        component: () => import('@/features/plan-runs/PlansLayout.vue'),
        children: [
          { path: '', name: 'runnable-plans', component: () => import('@/features/plan-runs/PlansPage.vue') },
          {
            path: ':id',
            name: 'start-plan',
            component: () => import('@/features/plan-runs/StartPage.vue'),
            props: true,
          },
          {
            path: 'runs/:id',
            name: 'plan-run',
            component: () => import('@/features/plan-runs/RunPage.vue'),
            props: true,
          },
        ],
      },
      { path: '/sign-in', name: 'sign-in', component: () => import('@/features/account/SignInPage.vue') },
      {
        path: '/admin',
        component: () => import('@/features/admin/AdminLayout.vue'),
        children: [
          { path: '', name: 'admin', redirect: { name: adminPages[0]!.name } },
          { path: '/profile', name: 'profile', component: () => import('@/features/account/ProfilePage.vue') },
          { path: '/approvals', name: 'approvals', component: () => import('@/features/approvals/ApprovalsPage.vue') },
          ...adminPages.map(({ name, component }) => ({ path: name, name, component })),
        ],
      },
      { path: '/:unknown(.*)', component: () => import('@/design/MissingPage.vue') },
    ],
  })
}
