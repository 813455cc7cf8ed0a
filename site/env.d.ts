/// <reference types="astro/client" />

declare namespace App {
  interface Locals {
    page: import('../reconciler/site/context.ts').PageContext;
  }
}
