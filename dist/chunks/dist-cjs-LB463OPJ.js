import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-MOUPFE6O.js";import"./chunk-FC2UQHJP.js";import"./chunk-IKRHB5MD.js";import"./chunk-QH4RNPMS.js";import"./chunk-HFHZAMUV.js";export default a();
