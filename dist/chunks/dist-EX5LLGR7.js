import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{c as a}from"./chunk-XHOYWVYG.js";import"./chunk-HFHZAMUV.js";export default a();
