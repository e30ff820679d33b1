export { CALL_TOOL, gatewayName, gatewayPrefix, SEARCH_TOOLS } from "../hub/gateway-names.ts";
