import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-QMJD6AKL.js";import"./chunk-VZPPME7U.js";import"./chunk-27YP3OSU.js";import"./chunk-77YN2H3X.js";import"./chunk-HFHZAMUV.js";export{b as isPromptfooTable,a as readTable,c as readTableCases};
