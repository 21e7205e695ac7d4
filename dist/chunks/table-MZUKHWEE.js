import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c}from"./chunk-BG3P7G6G.js";import"./chunk-QK3DADYF.js";import"./chunk-FQT3WQ5I.js";import"./chunk-6ZKA23P5.js";import"./chunk-HFHZAMUV.js";export{b as isPromptfooTable,a as readTable,c as readTableCases};
