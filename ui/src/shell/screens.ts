import { Activity, ChartColumn, Cloud, Compass, Layers, Plug, RefreshCw, Rocket } from "lucide-react";
import { lazy } from "react";
import { Library } from "../screens/library/Library.tsx";

/** In the order of the sidebar. Each is at `#/NAME`, and has what lies below that address to itself. */
export const SCREENS = {
  library: { icon: Layers, Screen: Library },
  sync: { icon: RefreshCw, Screen: lazy(() => import("../screens/sync/Sync.tsx")) },
  discover: { icon: Compass, Screen: lazy(() => import("../screens/discover/Discover.tsx")) },
  cost: { icon: ChartColumn, Screen: lazy(() => import("../screens/cost/Cost.tsx")) },
  mcp: { icon: Plug, Screen: lazy(() => import("../screens/mcp/Mcp.tsx")) },
  providers: { icon: Cloud, Screen: lazy(() => import("../screens/providers/Providers.tsx")) },
  runs: { icon: Activity, Screen: lazy(() => import("../screens/runs/Runs.tsx")) },
  welcome: { icon: Rocket, Screen: lazy(() => import("../screens/welcome/Welcome.tsx")) },
};

export type ScreenName = keyof typeof SCREENS;
export const SCREEN_NAMES = Object.keys(SCREENS) as ScreenName[];
