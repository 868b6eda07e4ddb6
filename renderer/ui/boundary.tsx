import { Component, type ReactNode } from 'react'
import { Broken } from './empty.tsx'

/** Keeps a part that fails to render from taking the window with it. */
export class Boundary extends Component<{ fallback?: ReactNode; children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {}

  static getDerivedStateFromError(error: unknown): { error: unknown } {
    return { error }
  }

  override render(): ReactNode {
    return 'error' in this.state ? (this.props.fallback ?? <Broken error={this.state.error} />) : this.props.children
  }
}
