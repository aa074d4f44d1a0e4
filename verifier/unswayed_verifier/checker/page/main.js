import { Chain } from "../modules/chain.js";
